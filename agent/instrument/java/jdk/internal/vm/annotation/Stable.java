package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Lets the JIT treat a field, and an array's elements, as constants once they are not zero. Only to compile against. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Stable {}
