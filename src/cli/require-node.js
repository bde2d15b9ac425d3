// JavaScript, because the build scripts import it before anything is compiled, possibly on an older Node.
const REQUIRED_MAJOR_VERSION = 26;

if (Number.parseInt(process.versions.node) < REQUIRED_MAJOR_VERSION) {
  console.error(
    `flavor-mcp requires Node ${REQUIRED_MAJOR_VERSION} or later, and this is Node ${process.versions.node}.`,
  );
  process.exit(1);
}
