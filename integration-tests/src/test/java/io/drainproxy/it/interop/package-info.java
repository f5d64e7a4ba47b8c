/** Real clients and servers on both ends of a drain. */
package io.drainproxy.it.interop;
