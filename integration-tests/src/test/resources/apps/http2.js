// Answers each HTTP/2 request for /call?ID after 20 ms. Argument: port.
const server = require("node:http2").createServer((request, response) => {
  console.log("ran", request.url.split("?")[1]);
  setTimeout(() => response.end("ok"), 20);
});
// The sidecar's probes connect and leave at once, which is no fault of the protocol.
server.on("sessionError", (error) => {
  if (!["ECONNRESET", "EPIPE"].includes(error.code)) console.error(error);
});
server.listen(process.argv[2], "127.0.0.1");
