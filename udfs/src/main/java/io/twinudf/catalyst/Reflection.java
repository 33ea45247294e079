package io.twinudf.catalyst;

import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import scala.collection.Iterator;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;

/** Calls by name and arguments, and Scala's sequences, whose type differs by version. */
final class Reflection {
  private Reflection() {}

  static Object call(Object target, String name, Object... arguments) {
    return invoke(target.getClass(), target, name, arguments);
  }

  static Object callStatic(Class<?> owner, String name, Object... arguments) {
    return invoke(owner, null, name, arguments);
  }

  private static Object invoke(Class<?> type, Object target, String name, Object[] arguments) {
    try {
      return find(type.getMethods(), name, arguments).invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw rethrow(e);
    }
  }

  static <T> T construct(Class<T> type, Object... arguments) {
    try {
      return type.cast(
          find(type.getConstructors(), type.getName(), arguments).newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw rethrow(e);
    }
  }

  /** A Scala List, which is every version's Seq. */
  @SuppressWarnings("unchecked")
  static <T> Object toScala(List<T> items) {
    scala.collection.immutable.List<T> list =
        (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      list = new $colon$colon<>(items.get(i), list);
    }
    return list;
  }

  @SuppressWarnings("unchecked")
  static <T> List<T> fromScala(Object iterable) {
    return drain(((scala.collection.Iterable<T>) iterable).iterator());
  }

  static <T> List<T> drain(Iterator<T> iterator) {
    List<T> items = new ArrayList<>();
    while (iterator.hasNext()) {
      items.add(iterator.next());
    }
    return items;
  }

  /** Throws any exception as Scala does, unchecked. Reflection's wrapper is taken off. */
  @SuppressWarnings("unchecked")
  static <E extends Throwable> RuntimeException rethrow(Throwable e) throws E {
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
                    "twinudf supports Spark 3.5 to 4.3, and this Spark has no %s of %d arguments."
                        .formatted(name, arguments.length)));
  }
}
