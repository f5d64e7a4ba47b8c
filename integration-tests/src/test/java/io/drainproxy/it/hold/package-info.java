/** The sidecar under abuse, repetition and time. */
package io.drainproxy.it.hold;
