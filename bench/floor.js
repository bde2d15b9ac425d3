// The least that Node can do for the same call: node:http and mysql2, with no sign-in, checks or log.
import { createServer } from 'node:http';
import mysql from 'mysql2';

const [uri, statement] = process.argv.slice(2);
const pool = mysql.createPool({ uri, connectionLimit: 4, dateStrings: true });

const server = createServer((request, response) => {
  let body = '';
  request.on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    const { id, params } = JSON.parse(body);
    pool.query(statement, [params.arguments.status], (error, rows) => {
      if (error) throw error;
      const data = { rows, has_more: false };
      response.setHeader('Content-Type', 'application/json');
      response.end(
        JSON.stringify({
          jsonrpc: '2.0',
          id,
          result: { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data },
        }),
      );
    });
  });
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
