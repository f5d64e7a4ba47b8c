// Answers /sleep/MILLIS over HTTPS, and never finishes /download.
// After SIGTERM each connection ends with its next response.
// Arguments: port, key, certificate.
const fs = require("node:fs");
const net = require("node:net");

const [port, key, cert] = process.argv.slice(2);
const options = { key: fs.readFileSync(key), cert: fs.readFileSync(cert), keepAliveTimeout: 0 };
let stopping = false;

const server = require("node:https").createServer(options, (request, response) => {
  request.resume();
  if (request.url === "/download") return response.write("part");
  setTimeout(() => {
    response.setHeader("Connection", stopping ? "close" : "keep-alive").end("ok");
  }, request.url.split("/")[2]);
});
server.listen(port, "127.0.0.1", () => console.log("listening"));

process.on("SIGTERM", () => {
  stopping = true;
  // The HTTPS server's own close would also end a connection between two of its requests.
  net.Server.prototype.close.call(server, () => process.exit(0));
});
