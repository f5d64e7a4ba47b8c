/** Fixtures for tests of the built product: processes, sockets, apps and load. */
package io.drainproxy.it.support;
