/** The server: UDPipe's REST API, and a page that draws parses. */
@NullMarked
package dev.stemma.cli.internal.serve;

import org.jspecify.annotations.NullMarked;
