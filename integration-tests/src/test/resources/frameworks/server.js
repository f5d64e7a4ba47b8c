// A Node app with background jobs. Usage: node server.js PORT
const http = require("node:http");

let pending = 0;

function inBackground(job) {
  pending++;
  job().catch(console.error).finally(() => pending--);
}

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const server = http.createServer(async (request, response) => {
  const url = new URL(request.url, "http://app");
  const seconds = Number(url.searchParams.get("seconds"));
  if (url.pathname === "/pending") {
    return response.end(String(pending));
  }
  if (url.pathname === "/jobs") {
    inBackground(() => sleep(seconds).then(() => console.log("job finished")));
    response.statusCode = 202;
  } else if (url.pathname === "/slow") {
    await sleep(seconds);
  } else if (url.pathname !== "/") {
    response.statusCode = 404;
  }
  response.end("ok\n");
});
server.listen(Number(process.argv[2]), "127.0.0.1");

process.on("SIGTERM", () => {
  console.log("shutdown code ran");
  process.exit(0);
});
