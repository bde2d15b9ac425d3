// What the server and the page both say to a host of MCP Apps.
export const VIEWER_URI = 'ui://flavor-mcp/viewer.html';
export const VIEWER_TYPE = 'text/html;profile=mcp-app';

/** The key in a result's `_meta` that holds its `Drawing`. */
export const DRAWING_KEY = 'flavor-mcp/drawing';
