/** The drain, from its triggers to its report. */
package io.drainproxy.it.drain;
