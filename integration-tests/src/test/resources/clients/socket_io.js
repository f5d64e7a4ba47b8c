// Socket.IO sessions on long polling. For each line of the input, a number of milliseconds, every
// session sends a message that takes so long to be acknowledged.
// Arguments: port, how many sessions, whether connections are kept alive as a browser's are.
const { Agent } = require("node:http");
const { io } = require("socket.io-client");

const [port, sessions, keepAlive] = process.argv.slice(2).map(JSON.parse);
let nextId = 0;

function open() {
  const options = { transports: ["polling"], forceNew: true, agent: new Agent({ keepAlive }) };
  const socket = io(`http://127.0.0.1:${port}`, options);
  return socket.on("connect", () => console.log("connected", socket.id));
}

function ask(socket, millis) {
  const id = nextId++;
  socket.emitWithAck("ask", id, millis).then(
    () => console.log("ok", id),
    () => console.log("lost", id)
  );
}

const sockets = Array.from({ length: sessions }, open);
require("node:readline")
  .createInterface(process.stdin)
  .on("line", (line) => sockets.forEach((socket) => ask(socket, Number(line))));
