// Prints the first event that an EventSource gets. Arguments: URL, HTTP version, CA file.
const { Readable } = require("node:stream");
const { EventSource } = require("eventsource");

const [url, version, caFile] = process.argv.slice(2);
const ca = require("node:fs").readFileSync(caFile);

// Node's own fetch has no HTTP/2, and takes no CA.
function fetch(target, { headers }) {
  return new Promise((resolve) => {
    const answer = (body, status, fields) =>
      resolve({ body: Readable.toWeb(body), status, headers: new Map(Object.entries(fields)) });
    if (version === "2") {
      const session = require("node:http2").connect(target, { ca });
      const stream = session.request({ ":path": target.pathname, ...headers });
      stream.on("response", (fields) => answer(stream, fields[":status"], fields));
    } else {
      require("node:https").get(target, { ca, headers }, (response) =>
        answer(response, response.statusCode, response.headers)
      );
    }
  });
}

const source = new EventSource(url, { fetch });
source.onmessage = (event) => {
  console.log(event.data);
  process.exit(0);
};
source.onerror = (error) => {
  if (source.readyState === source.CLOSED) console.error("gave up:", error.message);
};
