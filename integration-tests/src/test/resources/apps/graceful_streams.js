// Sends ten lines a second, as events for /feed, until a second after SIGTERM.
// Then it saves and exits. Argument: the port.
let linesLeft = Infinity;

const server = require("node:http").createServer((request, response) => {
  const type = request.url === "/feed" ? "text/event-stream" : "text/plain";
  response.writeHead(200, { "content-type": type });
  let sent = 0;
  const timer = setInterval(() => {
    if (linesLeft-- > 0) return response.write(`data: ${++sent}\n\n`);
    clearInterval(timer);
    response.end("data: last\n\n");
  }, 100);
  response.on("close", () => clearInterval(timer));
});
server.listen(process.argv[2], "127.0.0.1", () => console.log("listening"));

process.on("SIGTERM", () => {
  linesLeft = 10;
  server.close(() => console.log("saved"));
});
