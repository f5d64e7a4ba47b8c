// A Socket.IO server that acknowledges each message after the time that it names.
// SIGTERM shuts it down as its documentation advises. Argument: port.
const server = require("node:http").createServer();
const io = new (require("socket.io").Server)(server);

io.on("connection", (socket) => {
  console.log("session", socket.id);
  socket.on("ask", (id, millis, acknowledge) => {
    console.log("ran", id);
    setTimeout(acknowledge, millis);
  });
});
server.listen(process.argv[2], "127.0.0.1", () => console.log("listening"));
process.on("SIGTERM", () => io.close(() => process.exit(0)));
