// Light or dark: as the system has it, until the viewer picks the other.

const KEY = 'muster-theme';
const system = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => (system.matches ? 'dark' : 'light');

export const isDark = () => document.documentElement.dataset.theme === 'dark';

function apply() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? systemTheme();
  dispatchEvent(new Event('themechange'));
}

export function switchTheme() {
  const next = isDark() ? 'light' : 'dark';
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  apply();
}

system.addEventListener('change', apply);
apply();
