/**
 * The admin and metrics ports, on Netty's HTTP codec and a loop of their own. It may use every
 * package but the root one.
 */
@NullMarked
package io.drainproxy.admin;

import org.jspecify.annotations.NullMarked;
