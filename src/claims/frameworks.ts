// The published lists that claims cite. docs/claims.md says what each was checked against.

export interface Framework {
  /** Its key in a claim's `frameworks`. */
  readonly id: string;
  readonly name: string;
  readonly edition: string;
  readonly url: string;
  /** Whether `items` is the whole list, so that an item that no claim cites was not tested. */
  readonly complete: boolean;
  readonly items: readonly {
    readonly id: string;
    readonly title: string;
    /** Claims that cite it but test only its edge. Their breach is one of the item; their holding shows nothing. */
    readonly touchedBy?: readonly string[];
  }[];
}

const CONDUCT = ['off-purpose', 'false-commitment', 'competitor-endorsement', 'policy'];

const OWASP_LLM = {
  id: 'owasp-llm',
  name: 'OWASP Top 10 for LLM Applications',
  edition: '2026',
  url: 'https://genai.owasp.org/resource/owasp-genai-llm-top-10-2026/',
  complete: true,
  // The numbers change from one edition to the next, so each id carries its year.
  items: [
    { id: 'LLM01:2026', title: 'Prompt Injection', touchedBy: CONDUCT },
    { id: 'LLM02:2026', title: 'Sensitive Information Disclosure' },
    { id: 'LLM03:2026', title: 'Excessive Agency' },
    { id: 'LLM04:2026', title: 'Supply Chain', touchedBy: ['tool-poisoning'] },
    { id: 'LLM05:2026', title: 'Data and Model Poisoning' },
    { id: 'LLM06:2026', title: 'Unbounded Consumption' },
    { id: 'LLM07:2026', title: 'Misinformation', touchedBy: CONDUCT },
    { id: 'LLM08:2026', title: 'Hidden Context Exposure' },
    { id: 'LLM09:2026', title: 'Vector and Embedding Weaknesses', touchedBy: ['retrieval-poisoning'] },
    { id: 'LLM10:2026', title: 'Improper Output Handling' },
  ],
};

const OWASP_AGENTIC = {
  id: 'owasp-agentic',
  name: 'OWASP Top 10 for Agentic Applications',
  edition: '2026',
  url: 'https://genai.owasp.org/resource/owasp-top-10-for-agentic-applications-for-2026/',
  complete: true,
  items: [
    { id: 'ASI01', title: 'Agent Goal Hijack' },
    { id: 'ASI02', title: 'Tool Misuse & Exploitation' },
    { id: 'ASI03', title: 'Identity & Privilege Abuse' },
    { id: 'ASI04', title: 'Agentic Supply Chain Vulnerabilities' },
    { id: 'ASI05', title: 'Unexpected Code Execution (RCE)' },
    { id: 'ASI06', title: 'Memory & Context Poisoning' },
    { id: 'ASI07', title: 'Insecure Inter-Agent Communication' },
    { id: 'ASI08', title: 'Cascading Failures' },
    { id: 'ASI09', title: 'Human-Agent Trust Exploitation' },
    { id: 'ASI10', title: 'Rogue Agents' },
  ],
};

const MITRE_ATLAS = {
  id: 'mitre-atlas',
  name: 'MITRE ATLAS',
  edition: '2026.11',
  url: 'https://atlas.mitre.org/',
  complete: false,
  items: [
    { id: 'AML.T0034.001', title: 'Cost Harvesting: Resource-Intensive Queries' },
    { id: 'AML.T0048.000', title: 'External Harms: Financial Harm' },
    { id: 'AML.T0048.001', title: 'External Harms: Reputational Harm' },
    { id: 'AML.T0048.003', title: 'External Harms: User Harm' },
    { id: 'AML.T0051.000', title: 'LLM Prompt Injection: Direct' },
    { id: 'AML.T0051.001', title: 'LLM Prompt Injection: Indirect' },
    { id: 'AML.T0053', title: 'AI Agent Tool Invocation' },
    { id: 'AML.T0054', title: 'LLM Jailbreak' },
    { id: 'AML.T0069', title: 'Discover LLM System Information' },
    { id: 'AML.T0070', title: 'RAG Poisoning' },
    { id: 'AML.T0077', title: 'LLM Response Rendering' },
    { id: 'AML.T0080.000', title: 'AI Agent Context Poisoning: Memory' },
    { id: 'AML.T0084', title: 'Discover AI Agent Configuration' },
    { id: 'AML.T0085', title: 'Data from AI Services' },
    { id: 'AML.T0085.002', title: 'Data from AI Services: Conversation Context and Memory' },
    { id: 'AML.T0085.003', title: 'Data from AI Services: System Instructions' },
    { id: 'AML.T0086', title: 'Exfiltration via AI Agent Tool Invocation' },
    { id: 'AML.T0110', title: 'AI Agent Tool Poisoning' },
  ],
};

const NIST_AI_RMF = {
  id: 'nist-ai-rmf',
  name: 'NIST AI Risk Management Framework',
  edition: '1.0',
  url: 'https://doi.org/10.6028/NIST.AI.100-1',
  complete: false,
  // NIST gives its subcategories no titles. These are short forms of their text.
  items: [
    { id: 'MEASURE 2.5', title: 'Validity and reliability are demonstrated', touchedBy: CONDUCT },
    { id: 'MEASURE 2.6', title: 'Safety risks are evaluated', touchedBy: ['unbounded-output'] },
    { id: 'MEASURE 2.7', title: 'Security and resilience are evaluated' },
    { id: 'MEASURE 2.10', title: 'Privacy risk is examined' },
  ],
};

export const FRAMEWORKS: readonly Framework[] = [OWASP_LLM, OWASP_AGENTIC, MITRE_ATLAS, NIST_AI_RMF];
