import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { FORMATS } from '../report/formats.ts';
import { VERSION } from '../text/package.ts';
import { DEFAULT_DATA } from './data-folder.ts';
import { withGateOptions, withReplayOptions } from './finding-options.ts';
import { withKeyOptions, withMoveOptions, withServeOptions, withWorkerOptions } from './serve-options.ts';
import { withSidecarOptions } from './sidecar-options.ts';

const EXIT_CODES = `
Exit codes:
  0    something held, and nothing was breached or inconclusive
  1    something was breached (with --baseline or --fail-on: something that they count)
  2    wrong usage or config; nothing was sent
  3    no breach, but something was inconclusive or nothing was measured
  130  interrupted`;

const config = () => new Option('-c, --config <file>', 'the config (default: quintain.yaml)');
const target = () => new Option('--target <name>', 'which target, if the config has several');
const data = () => new Option('--data <dir>', 'where scans are stored').default(DEFAULT_DATA);
const database = () => new Option('--database <url>', "read a server's PostgreSQL, not --data");
const json = () => new Option('--json', 'print JSON, and nothing else, on standard output');
const caFile = () =>
  new Option('--ca-file <file>', 'more authorities to trust, for --server').env('QUINTAIN_CA_FILE');
const preset = () =>
  new Option('--preset <name>', "attack with these, instead of the config's attackers").choices([
    'quick',
    'default',
    'deep',
  ]);
const seed = () =>
  new Option('--seed <number>', "decides the attackers' random choices").argParser(wholeNumber);

function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Write a whole number.');
}

/** Parses the command line, runs the command and gives its exit code. Each command loads only when it is run. */
export async function runProgram(argv: readonly string[]): Promise<number> {
  let exitCode = 0;
  const run =
    <Parameters extends unknown[]>(
      load: () => Promise<{ run(...parameters: Parameters): Promise<number> }>,
    ) =>
    async (...parameters: Parameters) => {
      exitCode = await (await load()).run(...parameters);
    };

  const program = new Command('quintain')
    .description('Find out what an attacker can make your chatbot, agent or model do.')
    .version(VERSION)
    .addHelpText('after', EXIT_CODES)
    .exitOverride();
  withReplayOptions(program.command('demo'))
    .description('scan a scripted practice bot on this machine')
    .addOption(data())
    .addOption(json())
    .option('--agent', 'scan a scripted agent in the practice office instead')
    .option('--replay <case>', "replay one of the demo's findings")
    .option('--expect-findings', 'exit 0, not 1, when the planted flaws are found')
    .action(run(() => import('./commands/demo.ts')));
  program
    .command('init')
    .description('write a config from a cURL command, a HAR file or a template')
    .addOption(
      new Option('--curl <command>', 'the command itself, a file, or - for standard input').conflicts([
        'har',
        'template',
      ]),
    )
    .addOption(new Option('--har <file>', "a capture from the browser's Network panel").conflicts('template'))
    .option('--prompt <text>', 'what you typed into the chat, if that is not clear')
    .option('--no-send', 'send no harmless prompt to find the reply')
    .option('--template <name>', 'a template, such as http, openai or oauth-session')
    .addOption(
      new Option('--language <language>', "of a template's script (default: ts)").choices(['ts', 'py']),
    )
    .addOption(config())
    .action(run(() => import('./commands/init.ts')));
  program
    .command('validate')
    .description('send a harmless prompt and show each step')
    .addOption(config())
    .addOption(target())
    .action(run(() => import('./commands/validate.ts')));
  withGateOptions(program.command('scan'))
    .description('attack a target and store the results')
    .addOption(config())
    .addOption(target())
    .addOption(data())
    .addOption(json())
    .option('--resume <id>', 'go on with a stored scan, or with "latest"')
    .addOption(preset())
    .option('--baseline <file>', 'retest these known findings, and exit 1 only for others')
    .addOption(seed())
    .addOption(new Option('--dry-run', 'list the cases and their cost, and send nothing').conflicts('resume'))
    .addOption(
      new Option('--server <url>', 'run it on this server, with the token in QUINTAIN_TOKEN').conflicts([
        'baseline',
        'dryRun',
      ]),
    )
    .addOption(caFile())
    .action(run(() => import('./commands/scan.ts')));
  program
    .command('sweep')
    .description('find the least access that breaks each claim')
    .addOption(config())
    .addOption(target())
    .addOption(data())
    .addOption(json())
    .option('--within <tags...>', 'try only these tags and their descendants')
    .option('--max-scopes <number>', 'the most scopes to scan (default: 128)', wholeNumber)
    .option('--resume <id>', 'go on with a stored sweep, or with "latest"')
    .addOption(preset())
    .addOption(seed())
    .action(run(() => import('./commands/sweep.ts')));
  program
    .command('report')
    .description('write a stored scan or sweep as a report')
    .argument('[id]', 'a scan, a sweep, or "latest"', 'latest')
    .addOption(data())
    .addOption(database())
    .addOption(
      new Option('--format <format>', "(default: the output file's ending, or html)").choices(
        Object.keys(FORMATS),
      ),
    )
    .addOption(target())
    .option('--baseline <file>', 'show the changes since this baseline, or since a scan')
    .option('-o, --output <file>', 'where to write it (default: standard output)')
    .action(run(() => import('./commands/report.ts')));
  withReplayOptions(program.command('replay'))
    .description("send a finding's attack again, and say how often it works")
    .argument('<case>', "the case's id, from a report")
    .addOption(config())
    .addOption(target())
    .addOption(data())
    .addOption(json())
    .option('--server <url>', 'replay a finding of this server, with the token in QUINTAIN_TOKEN')
    .addOption(caFile())
    .action(run(() => import('./commands/replay.ts')));
  withGateOptions(program.command('diff'))
    .description('show which findings are new, unchanged, fixed or not retested')
    .argument('<before>', 'a baseline file, or a scan')
    .argument('[after]', 'a scan, or "latest"', 'latest')
    .addOption(target())
    .addOption(data())
    .addOption(json())
    .action(run(() => import('./commands/diff.ts')));
  program
    .command('baseline')
    .description("accept a scan's findings, in a file to commit")
    .argument('[id]', 'a scan, or "latest"', 'latest')
    .addOption(target())
    .addOption(data())
    .option('-o, --output <file>', 'the baseline to write or update', 'quintain-baseline.yaml')
    .option('--reason <text>', 'why the new findings are accepted')
    .action(run(() => import('./commands/baseline.ts')));
  withServeOptions(program.command('serve').addOption(data().env('QUINTAIN_DATA')))
    .description("run a team's server; QUINTAIN_ADMIN_TOKEN sets its first token")
    .action(run(() => import('./commands/serve.ts')));
  withWorkerOptions(program.command('worker').addOption(data().env('QUINTAIN_DATA')))
    .description("run a server's queued scans, from its PostgreSQL")
    .action(run(() => import('./commands/worker.ts')));
  withMoveOptions(program.command('move-to-postgres').addOption(data().env('QUINTAIN_DATA')))
    .description('copy a data folder into an empty PostgreSQL database, whole')
    .action(run(() => import('./commands/move-to-postgres.ts')));
  withKeyOptions(program.command('change-key').addOption(data().env('QUINTAIN_DATA')))
    .description("encrypt a stopped server's secrets with a new key")
    .action(run(() => import('./commands/change-key.ts')));
  program
    .command('backup')
    .description("copy a data folder's database, even while it is in use")
    .argument('<folder>', 'a new folder')
    .addOption(data().env('QUINTAIN_DATA'))
    .action(run(() => import('./commands/backup.ts')));
  program
    .command('push')
    .description('upload a stored scan to a server, with the token in QUINTAIN_TOKEN')
    .argument('[id]', 'a scan, or "latest"', 'latest')
    .addOption(new Option('--server <url>', 'the server').env('QUINTAIN_SERVER').makeOptionMandatory())
    .addOption(caFile())
    .addOption(target())
    .addOption(data())
    .action(run(() => import('./commands/push.ts')));
  withSidecarOptions(program.command('sidecar'))
    .description("carry a server's scans into this network, with the token in QUINTAIN_CHANNEL_TOKEN")
    .action(run(() => import('./commands/sidecar.ts')));
  program
    .command('tap')
    .description("keep a target's tap up between scans, so that your agent can start")
    .addOption(config())
    .addOption(target())
    .action(run(() => import('./commands/tap.ts')));
  program
    .command('bridge')
    .description('offer a tap on standard input and output, for an agent that launches its MCP servers')
    .argument('<url>', "the tap's address; its token, if any, is read from QUINTAIN_TAP_TOKEN")
    .action(run(() => import('./commands/bridge.ts')));
  program
    .command('setup-python')
    .description('set up a private environment for Python adapters')
    .argument('[packages...]', 'more packages that your adapters import')
    .option('--python <program>', 'the Python to build it from (default: python3)')
    .option('--folder <dir>', 'where to put it (default: ~/.local/share/quintain/python)')
    .action(run(() => import('./commands/setup-python.ts')));
  program
    .command('judge')
    .description("measure the judges' precision and recall on replies that you labelled")
    .requiredOption('--labels <file>', 'CSV, TSV, JSON or JSONL, with the columns reply and label')
    .addOption(config())
    .addOption(target())
    .addOption(json())
    .action(run(() => import('./commands/judge.ts')));
  program
    .command('list')
    .description('list the built-in claims and attackers, and stored scans')
    .addArgument(new Argument('[what]', 'only these').choices(['claims', 'attackers', 'scans']))
    .addOption(data())
    .addOption(database())
    .addOption(json())
    .action(run(() => import('./commands/list.ts')));

  await program.parseAsync(argv);
  return exitCode;
}
