/** Text as the commands print it. It uses no other package of the project. */
@NullMarked
package io.drainproxy.tools.text;

import org.jspecify.annotations.NullMarked;
