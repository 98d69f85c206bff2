import fc from 'fast-check';

fc.configureGlobal({ seed: 7731, numRuns: 200 });

// Tests talk only to loopback, and must not be sent through a developer's proxy.
for (const name of Object.keys(process.env))
  if (/^(https?|all|no)_proxy$/i.test(name)) delete process.env[name];
