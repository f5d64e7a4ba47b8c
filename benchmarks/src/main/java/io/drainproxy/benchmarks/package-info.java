/** Measures the shipped launcher and image from outside. It uses none of the product's classes. */
@NullMarked
package io.drainproxy.benchmarks;

import org.jspecify.annotations.NullMarked;
