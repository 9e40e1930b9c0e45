/* Scripts that complete commands, options and their values in a shell, made from descriptors. */
#ifndef CLI_ARGS_COMPLETIONS_H
#define CLI_ARGS_COMPLETIONS_H

/* `shell` is bash, zsh or fish. */
void completions_print(const char *shell);

#endif
