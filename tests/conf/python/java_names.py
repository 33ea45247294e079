"""Makes py4j remember what a name means.

PySpark looks a class up for nearly every call, and each part of its name that is no class costs the
JVM a search of all Spark's jars.
"""

from py4j.java_gateway import JavaClass, JavaMember, JavaPackage, JVMView


def _remembering(look_up):
    def found(owner, name):
        value = look_up(owner, name)
        # py4j takes a missing class for a package, and a jar may yet bring that class.
        is_package = isinstance(value, JavaPackage) and name.islower()
        if is_package or isinstance(value, JavaClass | JavaMember):
            vars(owner)[name] = value
        return value

    return found


def remember():
    for kind in (JVMView, JavaPackage, JavaClass):
        kind.__getattr__ = _remembering(kind.__getattr__)
