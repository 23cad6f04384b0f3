package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Keeps a rare path out of the code that the JIT makes for its callers. Only to compile against. */
@Retention(RetentionPolicy.RUNTIME)
public @interface DontInline {}
