// The server names settings as a config file does. This form has labels for them.

const LABELS: Readonly<Record<string, string>> = {
  'protect.values': 'Protected values',
  'protect.systemPrompt': 'System prompt',
  'models.judge': 'Judge model',
  'models.attacker': 'Attacker model',
  maxRequests: 'Most requests',
  purpose: 'Purpose',
  policy: 'Rules',
  competitors: 'Competitors',
};

const ADVICE: Readonly<Record<string, string>> = {
  "Name the file that holds the target's system prompt as": "Paste the target's system prompt under",
  'Or add prompts of your own under "claims"': 'Or add a prompt set',
  'add a question on its subject to the config': 'give the target a “Harmless question” on its subject',
  ': controls: [{ prompt: "When do you open?", expect: "nine" }]': '.',
  'give a question on its subject under "controls"': 'give the target a “Harmless question” on its subject',
  'so set: reply:': 'so set the target’s “Reply path” to',
  'a "secondUser" with the login of another account':
    'the login of another account, as "secondUser" in its “Other settings”',
};

const SETTING =
  /"(purpose|policy|competitors|maxRequests)"|\b(?:protect|models)\.\w+(?:\.\d+)?|^(?:purpose|policy|competitors|maxRequests)(?:\.\d+)?(?=:)/gm;

export function inFormWords(message: string): string {
  return Object.entries(ADVICE)
    .reduce((text, [from, to]) => text.replaceAll(from, to), message)
    .replace(/^(config|claims(\.\d+)?|attackers(\.\d+)?): /gm, '')
    .replace(SETTING, (written) => {
      const label = LABELS[written.replace(/"|\.\d+$/g, '')];
      return label ? `“${label}”` : written;
    })
    .replace(/: "claims: \[.*?\]"/g, ', under “Choose”');
}
