/** Reads and checks the settings. It uses Typesafe Config and no other package of the project. */
@NullMarked
package io.drainproxy.config;

import org.jspecify.annotations.NullMarked;
