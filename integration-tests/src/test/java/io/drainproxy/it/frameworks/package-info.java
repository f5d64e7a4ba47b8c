/**
 * The commands, and the frameworks that people run, each terminated bare and behind the sidecar.
 */
package io.drainproxy.it.frameworks;
