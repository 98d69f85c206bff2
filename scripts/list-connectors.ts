// Lists the files in src/connect/definitions/ where the compiler sees them, so that a new connector is one file.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const LIST = 'src/connect/definition-list.ts';

const before = readFileSync(LIST, 'utf8');
const files = readdirSync('src/connect/definitions').filter((file) => /^[\w-]+\.ts$/.test(file));
const nameOf = (file: string) => file.slice(0, -3).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
const names = files.sort().map(nameOf);
const listed = Array.from(before.matchAll(/^ {2}(\w+),$/gm), ([, name = '']) => name);
const inOrder = [...new Set([...listed, ...names])].filter((name) => names.includes(name));

const after = `// "npm run build" keeps this in step with definitions/. The order is that of the web form, and may be edited.
${files.map((file) => `import ${nameOf(file)} from './definitions/${file}';`).join('\n')}

// biome-ignore format: one on each line, as the build reads them
export const DEFINITIONS = [
${inOrder.map((name) => `  ${name},`).join('\n')}
] as const;
`;
if (after !== before) writeFileSync(LIST, after);
