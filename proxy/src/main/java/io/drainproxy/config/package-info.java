/** Reads and checks the settings. It uses Typesafe Config and {@code log}. */
@NullMarked
package io.drainproxy.config;

import org.jspecify.annotations.NullMarked;
