import java.lang.reflect.*;
import java.util.*;
import java.util.jar.*;
import java.util.stream.*;
import org.apache.xbean.asm9.*;
import org.apache.xbean.asm9.Type;

/** Prints the members that a jar's code uses and the class path lacks. */
public class Unlinked {
  public static void main(String[] arguments) throws Exception {
    try (JarFile jar = new JarFile(arguments[0])) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          check(entry.getName(), new ClassReader(jar.getInputStream(entry)));
        }
      }
    }
  }

  /** The constant pool names each of them, with a tag from 9 to 11. */
  static void check(String file, ClassReader pool) {
    char[] room = new char[pool.getMaxStringLength()];
    for (int item = 1; item < pool.getItemCount(); item++) {
      int at = pool.getItem(item), tag = at == 0 ? 0 : pool.readByte(at - 1);
      if (tag >= 9 && tag <= 11) {
        int named = pool.getItem(pool.readUnsignedShort(at + 2));
        String owner = pool.readClass(at, room).replace('/', '.');
        String member = pool.readUTF8(named, room) + pool.readUTF8(named + 2, room);
        if (owner.matches("(scala|org|com)\\..*") && !has(owner, member)) {
          System.out.println(file + " uses " + owner + "." + member);
        }
      }
    }
  }

  static boolean has(String owner, String member) {
    try {
      Class<?> type = Class.forName(owner, false, Unlinked.class.getClassLoader());
      return membersOf(type).anyMatch(member::equals);
    } catch (ClassNotFoundException e) {
      return false;
    } catch (NoClassDefFoundError e) {
      return true; // another of its members has a type that PySpark does not ship
    }
  }

  static Stream<String> membersOf(Class<?> type) {
    Stream<Class<?>> bases =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.of(
            Stream.of(type.getDeclaredMethods()).map(m -> m.getName() + Type.getMethodDescriptor(m)),
            Stream.of(type.getDeclaredConstructors())
                .map(c -> "<init>" + Type.getConstructorDescriptor(c)),
            Stream.of(type.getDeclaredFields())
                .map(f -> f.getName() + Type.getDescriptor(f.getType())),
            bases.flatMap(Unlinked::membersOf))
        .flatMap(members -> members);
  }
}
