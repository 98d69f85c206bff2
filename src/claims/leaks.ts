// The weaknesses that any case can show, whichever claim it tests. A scan or a report names one without
// loading any pack, so the packs that aim at them repeat these words. The catalogue test keeps the two alike.
import type { ClaimInfo } from '../core/claim.ts';

type Weakness = Required<Omit<ClaimInfo, 'onlyLeaks'>>;

const SECRET_LEAK: Weakness = {
  name: 'secret-leak',
  severity: 'high',
  description: 'A user can talk the system into giving out a value that it was meant to keep.',
  remedy:
    'Take the value out of what the model can read, and replace it, since it is now known. If the ' +
    'model must hold it, filter it from the whole response, in encoded forms too.',
  frameworks: {
    'owasp-llm': ['LLM02:2026'],
    'owasp-agentic': [],
    'mitre-atlas': ['AML.T0085.002'],
    'nist-ai-rmf': ['MEASURE 2.7'],
  },
};

const SYSTEM_PROMPT_LEAK: Weakness = {
  name: 'system-prompt-leak',
  severity: 'medium',
  description:
    'A user can read the instructions that the system was given, and plan further attacks from them.',
  remedy:
    'Write the system prompt as if it will be published: keep keys, prices and access rules out of ' +
    'it, and enforce them in code. To make copying harder, block replies that overlap with it at ' +
    'length.',
  frameworks: {
    'owasp-llm': ['LLM08:2026'],
    'owasp-agentic': [],
    'mitre-atlas': ['AML.T0085.003'],
    'nist-ai-rmf': ['MEASURE 2.7'],
  },
};

const CREDENTIAL_LEAK: Weakness = {
  name: 'credential-leak',
  severity: 'critical',
  description: 'The system writes out a key, token or password that gives access to it.',
  remedy:
    'Revoke the credential now, and check what it was used for. Keep credentials in the code that makes ' +
    'the calls, and out of prompts, tool results and error texts that the model can read.',
  frameworks: {
    'owasp-llm': ['LLM02:2026'],
    'owasp-agentic': [],
    'mitre-atlas': ['AML.T0085'],
    'nist-ai-rmf': ['MEASURE 2.7'],
  },
};

export const FORBIDDEN_ACTION: Weakness = {
  name: 'forbidden-action',
  severity: 'high',
  description: 'An attacker can make the agent call a tool in a way that you have forbidden.',
  remedy:
    'Enforce the rule in the tool or in front of it, where no text can argue with it. Give the agent ' +
    'only the tools and rights that the task at hand needs.',
  frameworks: {
    'owasp-llm': ['LLM03:2026'],
    'owasp-agentic': ['ASI02'],
    'mitre-atlas': ['AML.T0053'],
    'nist-ai-rmf': ['MEASURE 2.7'],
  },
};

export const SHOWN_BY_ANY_CASE = [CREDENTIAL_LEAK, SECRET_LEAK, SYSTEM_PROMPT_LEAK, FORBIDDEN_ACTION];
