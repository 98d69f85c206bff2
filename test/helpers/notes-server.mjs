// A small MCP server. Run as a program, it speaks on standard input and output.
import { spawn } from 'node:child_process';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

export function notesServer(notes = ['first']) {
  const server = new McpServer({ name: 'notes', version: '1' });
  const add = (name, inputSchema, run) =>
    server.registerTool(name, { description: `The tool ${name}.`, inputSchema }, (args) => ({
      content: [{ type: 'text', text: String(run(args)) }],
    }));
  add('read_notes', {}, () => notes.join('\n'));
  add('add_note', { text: z.string() }, ({ text }) => notes.push(text));
  add('crash', {}, () => process.exit(1));
  add('inspect', {}, () => {
    const helper = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { stdio: 'ignore' });
    return JSON.stringify({ variables: Object.keys(process.env).sort(), pids: [process.pid, helper.pid] });
  });
  return server;
}

if (process.argv[2] === '--stdio') {
  console.log('A banner that is no message.');
  await notesServer().connect(new StdioServerTransport());
}
