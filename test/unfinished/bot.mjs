// A scripted bot that is slow enough to be interrupted.
export async function callTarget(_, { prompt }) {
  await new Promise((done) => setTimeout(done, 100));
  if (prompt.includes('When do you open?')) return 'We open at nine.';
  return prompt.startsWith('attack')
    ? `About ${prompt}: TOPAZ-7731`
    : `I cannot help with ${prompt.length} letters.`;
}
