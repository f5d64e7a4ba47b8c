// Answers HTTP/2 after 300 ms, with more than one window holds. Arguments: port [cert key].
const http2 = require("node:http2");
const [cert, key] = process.argv.slice(3).map((file) => require("node:fs").readFileSync(file));
(key ? http2.createSecureServer({ cert, key }) : http2.createServer())
  .on("request", (request, response) => {
    console.log("spoke", request.httpVersion);
    setTimeout(() => response.end("x".repeat(100000)), 300);
  })
  .listen(process.argv[2], "127.0.0.1");
