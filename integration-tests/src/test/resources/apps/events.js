// Serves a stream of events inside TLS, and sends no head until there is an event.
// Arguments: port, certificate, key, [an event].
const { readFileSync } = require("node:fs");

const [port, cert, key, event] = process.argv.slice(2);
const options = { cert: readFileSync(cert), key: readFileSync(key), allowHTTP1: true };

function serve(request, response) {
  console.log(`asked over HTTP/${request.httpVersion}`);
  response.setHeader("content-type", "text/event-stream");
  if (event) response.write(`data: ${event}\n\n`);
}

require("node:http2")
  .createSecureServer(options, serve)
  .listen(port, "127.0.0.1", () => console.log("listening"));
