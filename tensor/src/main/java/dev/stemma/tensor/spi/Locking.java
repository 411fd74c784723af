package dev.stemma.tensor.spi;

import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import dev.stemma.tensor.DeviceOptions.Precision;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.concurrent.locks.Lock;

/**
 * Runs each operation under its device's lock, so that no device need think of threads. A subclass
 * is written from {@link Backend}'s methods, since a reflective proxy is slow to start and to call.
 */
abstract class Locking implements Backend {
  private static final ClassDesc SELF = describe(Locking.class);
  private static final ClassDesc BACKEND = describe(Backend.class);
  private static final ClassDesc DEVICE_LOCK = describe(DeviceLock.class);
  private static final ClassDesc LOCK = describe(Lock.class);
  private static final Constructor<?> SUBCLASS = subclass();

  final Backend device;
  final DeviceLock lock;

  Locking(Backend device) {
    this.device = device;
    lock = device.pool().lock();
  }

  static Backend around(Backend device) {
    try {
      return device instanceof Locking ? device : (Backend) SUBCLASS.newInstance(device);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot wrap a device", e);
    }
  }

  @Override
  public final Backend withArithmetic(Precision arithmetic) {
    return around(device.withArithmetic(arithmetic));
  }

  private static Constructor<?> subclass() {
    byte[] bytes = ClassFile.of().build(SELF.nested("Operations"), Locking::write);
    try {
      return MethodHandles.lookup().defineClass(bytes).getConstructor(Backend.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot wrap a device", e);
    }
  }

  private static void write(ClassBuilder subclass) {
    MethodTypeDesc wraps = MethodTypeDesc.of(CD_void, BACKEND);
    subclass
        .withSuperclass(SELF)
        .withMethodBody(
            INIT_NAME,
            wraps,
            ClassFile.ACC_PUBLIC,
            code -> code.aload(0).aload(1).invokespecial(SELF, INIT_NAME, wraps).return_());
    for (Method method : Backend.class.getMethods()) {
      if (!Modifier.isStatic(method.getModifiers()) && method.getReturnType() != Backend.class) {
        MethodTypeDesc type =
            MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .describeConstable()
                .orElseThrow();
        subclass.withMethodBody(
            method.getName(),
            type,
            ClassFile.ACC_PUBLIC,
            code -> forward(code, method.getName(), type));
      }
    }
  }

  /**
   * {@code Lock taken = lock.enter(); try { return device.name(...); } finally { exit(taken); }}
   */
  private static void forward(CodeBuilder code, String name, MethodTypeDesc type) {
    TypeKind result = TypeKind.from(type.returnType());
    if (type.parameterCount() == 0 && result != TypeKind.VOID) {
      call(code, name, type).return_(result); // A question needs no lock.
      return;
    }
    int taken = code.allocateLocal(TypeKind.REFERENCE);
    MethodTypeDesc exits = MethodTypeDesc.of(CD_void, LOCK);
    code.aload(0)
        .getfield(SELF, "lock", DEVICE_LOCK)
        .invokevirtual(DEVICE_LOCK, "enter", MethodTypeDesc.of(LOCK))
        .astore(taken);
    Label start = code.newBoundLabel();
    Label end = call(code, name, type).newBoundLabel();
    code.aload(taken).invokestatic(DEVICE_LOCK, "exit", exits).return_(result);
    code.exceptionCatchAll(start, end, code.newBoundLabel());
    code.aload(taken).invokestatic(DEVICE_LOCK, "exit", exits).athrow();
  }

  private static CodeBuilder call(CodeBuilder code, String name, MethodTypeDesc type) {
    code.aload(0).getfield(SELF, "device", BACKEND);
    for (int i = 0; i < type.parameterCount(); i++) {
      code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
    }
    return code.invokeinterface(BACKEND, name, type);
  }

  private static ClassDesc describe(Class<?> type) {
    return type.describeConstable().orElseThrow();
  }
}
