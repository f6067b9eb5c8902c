"""Users, their tokens, and the browsers that signed in with one."""
