#include "args/completions.h"

#include "args/commands.h"
#include "args/options.h"

#include <stdlib.h>
#include <string.h>

/* An option, and what may follow it. */
struct offer {
    const gpuimg_operation *command;
    const gpuimg_option *option;
    bool takes_value, takes_file;
    char *words; /* between spaces; empty if the value is free */
};

/* A script is its parts in this order, the middle ones for each command. */
struct dialect {
    const char *name;
    const char *prologue;
    void (*name_command)(const gpuimg_operation *command);
    const char *interlude;
    void (*offer_option)(const struct offer *offer);
    const char *epilogue;
};

/* Prints text within single quotes, with a backslash before each of the `special` characters. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void name_for_bash(const gpuimg_operation *command)
{
    printf(" %s", command->name);
}

static void offer_for_bash(const struct offer *offer)
{
    const gpuimg_option *option = offer->option;
    const char *value = offer->takes_file ? "/" : offer->words;
    printf("%s --%s %s\n", offer->command->name, option->name, offer->takes_value ? value : "-");
    if (option->letter && offer->takes_value)
        printf("%s -%c %s\n", offer->command->name, option->letter, value);
}

static const struct dialect bash = {
    "bash",
    "# Completes gpuimg in Bash.\n"
    "_gpuimg_commands='",
    name_for_bash,
    "'\n\n"
    "# A command, an option, and its values: / for a file, or - for none.\n"
    "_gpuimg_options='\n",
    offer_for_bash,
    "'\n\n"
    "_gpuimg() {\n"
    "    local word=$2 before=$3 start=1 i command option values offers=\n"
    "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "        [[ ${COMP_WORDS[i]} == + ]] && start=$((i + 1))\n"
    "    done\n"
    "    while read -r command option values; do\n"
    "        [[ $command && $command == \"${COMP_WORDS[start]}\" ]] || continue\n"
    "        if [[ $option == \"$before\" && $values != - ]]; then\n"
    "            [[ $values == / ]] && return\n"
    "            offers=${values:- }\n"
    "            break\n"
    "        fi\n"
    "        [[ $word == -* && $option == --* ]] && offers+=\" $option\"\n"
    "    done <<<\"$_gpuimg_options\"\n"
    "    if [[ $COMP_CWORD == \"$start\" || ($before == help && $word != -*) ]]; then\n"
    "        offers=$_gpuimg_commands\n"
    "    fi\n"
    "    [[ $offers ]] || return\n"
    "    compopt +o default 2>/dev/null\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$word\")\n"
    "}\n"
    "complete -o default -F _gpuimg gpuimg\n",
};

static void name_for_zsh(const gpuimg_operation *command)
{
    printf("    '%s:", command->name);
    print_quoted(command->summary, "");
    puts("'");
}

static void print_zsh_option(const struct offer *offer, const char *spelling)
{
    printf("    '%s *%s[", offer->command->name, spelling);
    print_quoted(offer->option->help, "[]\\");
    putchar(']');
    if (offer->takes_value) {
        putchar(':');
        print_quoted(offer->option->placeholder, ":");
        if (*offer->words)
            printf(":(%s)", offer->words);
        else
            fputs(offer->takes_file ? ":_files" : ": ", stdout);
    }
    puts("'");
}

static void offer_for_zsh(const struct offer *offer)
{
    const gpuimg_option *option = offer->option;
    char *name = new_text("--%s%s", option->name, offer->takes_value ? "=" : "");
    print_zsh_option(offer, name);
    free(name);
    if (option->letter)
        print_zsh_option(offer, (char[]){'-', option->letter, offer->takes_value ? '+' : 0, 0});
}

static const struct dialect zsh = {
    "zsh",
    "#compdef gpuimg\n"
    "local -a names=(\n",
    name_for_zsh,
    ")\n"
    "local -a table=(\n",
    offer_for_zsh,
    ")\n\n"
    "# Only the last command of a chain counts.\n"
    "local -i start=${${words[1,CURRENT-1]}[(I)+]}\n"
    "(( start > 0 )) || start=1\n"
    "shift $start words\n"
    "(( CURRENT -= start ))\n"
    "if (( CURRENT == 1 )) || [[ $words[CURRENT-1] == help && $PREFIX != -* ]]; then\n"
    "    _describe command names\n"
    "else\n"
    "    _arguments -s -S ${${(M)table:#$words[1] *}#* } '*:file:_files'\n"
    "fi\n",
};

static void name_for_fish(const gpuimg_operation *command)
{
    printf("complete -c gpuimg -n '__gpuimg_in \"\" help' -f -a %s -d '", command->name);
    print_quoted(command->summary, "\\");
    puts("'");
}

static void offer_for_fish(const struct offer *offer)
{
    const gpuimg_option *option = offer->option;
    printf("complete -c gpuimg -n '__gpuimg_in %s' -l %s", offer->command->name, option->name);
    if (option->letter)
        printf(" -s %c", option->letter);
    if (offer->takes_value)
        fputs(offer->takes_file ? " -r -F" : " -x", stdout);
    if (*offer->words)
        printf(" -a '%s'", offer->words);
    fputs(" -d '", stdout);
    print_quoted(option->help, "\\");
    puts("'");
}

static const struct dialect fish = {
    "fish",
    "# Whether the last command of the chain so far is among the arguments; \"\" stands for none.\n"
    "function __gpuimg_in\n"
    "    set -l current ''\n"
    "    for word in (commandline -opc)[2..]\n"
    "        if test \"$word\" = +\n"
    "            set current ''\n"
    "        else if test -z \"$current\"\n"
    "            set current $word\n"
    "        end\n"
    "    end\n"
    "    contains -- $current $argv\n"
    "end\n\n",
    name_for_fish,
    "\n",
    offer_for_fish,
    "",
};

static bool names_file(const gpuimg_option *option)
{
    static const char *const placeholders[] = {"PATH", "FILE", "DIR", "LIST"};
    for (size_t i = 0; option->placeholder && i < COUNT(placeholders); i++)
        if (equal(option->placeholder, placeholders[i]))
            return true;
    return gpuimg_option_is_side_input(option);
}

static char *words_for(const gpuimg_operation *command, const gpuimg_option *option)
{
    static const char *const devices[] = {"auto", "gpu", "cpu", NULL};
    struct strings words = {0};
    const char *const *choices = equal(option->name, "device") ? devices : option->choices;
    for (; choices && *choices; choices++)
        strings_add(&words, *choices);
    if (equal(option->name, "format"))
        list_formats(command, &words);

    struct builder builder;
    builder_begin(&builder);
    for (size_t i = 0; i < words.count; i++)
        fprintf(builder.stream, "%s%s", i ? " " : "", words.items[i]);
    strings_free(&words);
    return builder_end(&builder);
}

static void offer(const struct dialect *dialect, const gpuimg_operation *command,
                  const gpuimg_option *option)
{
    if (!has_spelling(option))
        return;
    const struct offer offer = {command, option, option->type != GPUIMG_OPTION_FLAG,
                                names_file(option), words_for(command, option)};
    dialect->offer_option(&offer);
    free(offer.words);
}

static void offer_all(const struct dialect *dialect, const gpuimg_operation *command)
{
    for (size_t i = 0; i < option_count(command); i++)
        offer(dialect, command, gpuimg_operation_option(command, i));
    for (size_t i = 1; i < output_count(command); i++) {
        const gpuimg_option path = output_option(gpuimg_operation_output(command, i));
        offer(dialect, command, &path);
    }
    const struct shared_option *shared = NULL;
    for (size_t i = 0; (shared = shared_option_at(i)); i++)
        if (shared_option_is_offered(shared, command))
            offer(dialect, command, &shared->option);
}

void completions_print(const char *shell)
{
    const struct dialect *dialect = equal(shell, bash.name)  ? &bash
                                    : equal(shell, zsh.name) ? &zsh
                                                             : &fish;
    const gpuimg_operation *command = NULL;
    fputs(dialect->prologue, stdout);
    for (size_t i = 0; (command = command_at(i)); i++)
        dialect->name_command(command);
    fputs(dialect->interlude, stdout);
    for (size_t i = 0; (command = command_at(i)); i++)
        offer_all(dialect, command);
    fputs(dialect->epilogue, stdout);
}
