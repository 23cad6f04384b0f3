package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Makes the JIT inline a method whatever its size. Only to compile against. */
@Retention(RetentionPolicy.RUNTIME)
public @interface ForceInline {}
