/**
 * Words failures, and keeps clients from flooding the log. It uses SLF4J and no other package of
 * the project.
 */
@NullMarked
package io.drainproxy.log;

import org.jspecify.annotations.NullMarked;
