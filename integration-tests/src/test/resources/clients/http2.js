// Calls /call?ID until its input ends, with a new session after each GOAWAY. Argument: port.
const http2 = require("node:http2");

let session;
let nextId = 0;
let finishing = false;

function openSession() {
  if (!session || session.closed || session.destroyed) {
    session = http2.connect(`http://127.0.0.1:${process.argv[2]}`).on("error", console.error);
  }
  return session;
}

function call(id) {
  return new Promise((resolve) => {
    let status;
    let body = "";
    const stream = openSession().request({ ":path": `/call?${id}` });
    stream.on("response", (headers) => (status = headers[":status"]));
    stream.on("data", (data) => (body += data));
    stream.on("error", console.error);
    stream.on("close", () => {
      if (status === 200 && body.trim() === "ok") console.log(`ok ${id}`);
      else console.error(`call ${id} got status ${status} and reset code ${stream.rstCode}`);
      setTimeout(resolve, 5);
    });
  });
}

async function repeat() {
  while (!finishing) await call(nextId++);
}

process.stdin.on("end", () => (finishing = true)).resume();
Promise.all(Array.from({ length: 8 }, repeat)).then(() => session.close());
