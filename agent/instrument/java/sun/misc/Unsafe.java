package sun.misc;

import java.lang.reflect.Field;

/** Only to compile against. */
public final class Unsafe {
    public static native Unsafe getUnsafe();

    public native long objectFieldOffset(Field field);

    public native long getLong(Object object, long offset);
}
