package io.drainproxy.it.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Marks tests that only root can run. They make a memory cgroup, or install rules that recent
 * kernels forbid in a user namespace.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("root")
@Tag("extras")
@EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = "needs root")
public @interface AsRoot {}
