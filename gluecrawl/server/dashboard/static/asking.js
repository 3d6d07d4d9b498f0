// Asking the server, and showing its refusals.

export const UNREACHABLE = "The server did not answer. Check that `gluecrawl serve` is still running.";
export const pageProblem = document.getElementById("problem");

export async function ask(url, options) {
  const answer = await fetch(url, { ...options, headers: { "X-Scripted": "1" } }).catch(() => null);
  if (!answer?.ok) throw new Error(answer ? await answer.text() : UNREACHABLE);
  return answer;
}

export function show(problem, place = pageProblem) {
  place.textContent = problem;
  place.hidden = !problem;
  if (problem) place.scrollIntoView({ block: "nearest" });
}
