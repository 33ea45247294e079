package io.twinudf.catalyst;

import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.PartialFunction;
import scala.collection.Iterator;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.runtime.AbstractPartialFunction;

/** Calls by name and arguments, and Scala's sequences, whose type differs by version. */
public final class Reflection {
  private static final Method CHILDREN = method(TreeNode.class, "children", 0);

  private Reflection() {}

  /** For one that is called often. */
  public static Method method(Class<?> owner, String name, int parameters) {
    Method method = find(owner.getMethods(), name, new Object[parameters]);
    method.setAccessible(true); // or each call would check its caller
    return method;
  }

  public static Object call(Method method, Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw rethrow(e);
    }
  }

  /** A class that only some versions have. */
  public static Class<?> nested(Class<?> outer, String name) {
    try {
      return Class.forName(outer.getName() + "$" + name, true, outer.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw rethrow(e);
    }
  }

  public static Object call(Object target, String name, Object... arguments) {
    return invoke(target.getClass(), target, name, arguments);
  }

  public static Object callStatic(Class<?> owner, String name, Object... arguments) {
    return invoke(owner, null, name, arguments);
  }

  private static Object invoke(Class<?> type, Object target, String name, Object[] arguments) {
    return call(find(type.getMethods(), name, arguments), target, arguments);
  }

  public static <T> T construct(Class<T> type, Object... arguments) {
    try {
      return type.cast(
          find(type.getConstructors(), type.getName(), arguments).newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw rethrow(e);
    }
  }

  /** For a case class to which later versions of Spark have added fields. It takes those it has. */
  public static <T> T constructWithFirst(Class<T> type, Object... fields) {
    return construct(type, firstOf(fields, type.getConstructors(), type.getName()));
  }

  /** The same, for a method. */
  public static Object callWithFirst(Object target, String name, Object... arguments) {
    return call(target, name, firstOf(arguments, target.getClass().getMethods(), name));
  }

  private static Object[] firstOf(Object[] arguments, Executable[] members, String name) {
    int count =
        Arrays.stream(members)
            .filter(one -> one.getName().equals(name))
            .mapToInt(Executable::getParameterCount)
            .filter(one -> one <= arguments.length)
            .max()
            .orElse(arguments.length);
    return Arrays.copyOf(arguments, count);
  }

  /** A Scala List, which is every version's Seq. */
  @SuppressWarnings("unchecked")
  public static <T> scala.collection.immutable.Seq<T> toScala(List<? extends T> items) {
    scala.collection.immutable.List<T> list =
        (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      list = new $colon$colon<T>(items.get(i), list);
    }
    return list;
  }

  @SuppressWarnings("unchecked")
  public static <T> List<T> fromScala(Object iterable) {
    return drain(((scala.collection.Iterable<T>) iterable).iterator());
  }

  public static <T> List<T> drain(Iterator<T> iterator) {
    List<T> items = new ArrayList<>();
    while (iterator.hasNext()) {
      items.add(iterator.next());
    }
    return items;
  }

  public static <T> List<T> children(TreeNode<?> node) {
    return fromScala(call(CHILDREN, node));
  }

  public static <T> List<T> output(QueryPlan<?> plan) {
    return fromScala(call(plan, "output"));
  }

  public static <T extends TreeNode<T>> T withChildren(T node, List<T> children) {
    return cast(call(node, "withNewChildren", toScala(children)));
  }

  /** With other values for some of its fields, which are named by their places. */
  public static <T extends TreeNode<T>> T copy(T node, Map<Integer, Object> changed) {
    Object[] fields = drain(node.productIterator()).toArray();
    changed.forEach((place, value) -> fields[place] = value);
    return node.makeCopy(fields);
  }

  /** For a tree's {@code transform}. */
  public static <T> PartialFunction<T, T> total(UnaryOperator<T> change) {
    return new AbstractPartialFunction<T, T>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public <A extends T, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
        return cast(change.apply(node));
      }
    };
  }

  @SuppressWarnings("unchecked")
  public static <T> T cast(Object value) {
    return (T) value;
  }

  /** Throws any exception as Scala does, unchecked. Reflection's wrapper is taken off. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable e) throws E {
    throw (E) (e instanceof InvocationTargetException ? e.getCause() : e);
  }

  private static boolean takes(Class<?>[] types, Object[] arguments) {
    return types.length == arguments.length
        && IntStream.range(0, types.length)
            .allMatch(
                i ->
                    arguments[i] == null
                        || types[i].isPrimitive()
                        || types[i].isInstance(arguments[i]));
  }

  private static <E extends Executable> E find(E[] members, String name, Object[] arguments) {
    return Arrays.stream(members)
        .filter(m -> m.getName().equals(name) && takes(m.getParameterTypes(), arguments))
        .findFirst()
        .orElseThrow(
            () ->
                new UnsupportedOperationException(
                    String.format(
                        "twinudf supports Spark 3.5 to 4.3, and this Spark has no %s of %d arguments.",
                        name, arguments.length)));
  }
}
