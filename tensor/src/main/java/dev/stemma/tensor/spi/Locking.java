package dev.stemma.tensor.spi;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import org.jspecify.annotations.Nullable;

/** Runs each operation under its device's lock, so that no device need think of threads. */
record Locking(Backend device, DeviceLock lock) implements InvocationHandler {
  static Backend around(Backend device) {
    if (Proxy.isProxyClass(device.getClass())
        && Proxy.getInvocationHandler(device) instanceof Locking) {
      return device;
    }
    return (Backend)
        Proxy.newProxyInstance(
            Backend.class.getClassLoader(),
            new Class<?>[] {Backend.class},
            new Locking(device, device.pool().lock()));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) {
    if (method.getReturnType() == Backend.class) {
      return call(method, arguments) instanceof Backend other ? around(other) : null;
    }
    boolean isQuestion =
        method.getDeclaringClass() == Object.class
            || (arguments == null && method.getReturnType() != void.class);
    return isQuestion ? call(method, arguments) : lock.call(() -> call(method, arguments));
  }

  private @Nullable Object call(Method method, Object @Nullable [] arguments) {
    try {
      return method.invoke(device, arguments);
    } catch (InvocationTargetException | IllegalAccessException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw new UndeclaredThrowableException(e);
      }
    }
  }
}
