/** The redirect and a drain on other kernels, each in a machine that is booted for the test. */
package io.drainproxy.it.kernel;
