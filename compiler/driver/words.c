#include "compiler/driver/words.h"

#include <ctype.h>
#include <string.h>

struct splitter {
	const char *in;
	char *word, *out;
	bool in_value; /* the word has had its '=' */
};

static void copy(struct splitter *splitter, size_t count)
{
	splitter->in_value |= memchr(splitter->in, '=', count) != NULL;
	splitter->out = mempcpy(splitter->out, splitter->in, count);
	splitter->in += count;
}

static void copy_unescaped(struct splitter *splitter, const char *protectable)
{
	if (splitter->in[0] == '\\' && splitter->in[1] && strchr(protectable, splitter->in[1]))
		splitter->in++;
	copy(splitter, 1);
}

static bool take_double_quoted(struct splitter *splitter)
{
	for (splitter->in++; *splitter->in != '"';) {
		if (!*splitter->in)
			return report_error("the options have a '\"' that is never closed");
		copy_unescaped(splitter, "\"\\");
	}
	splitter->in++;
	return true;
}

/* The length of a constant such as 'a', '\n' or '\101' at the start of `text`, or 0. */
static size_t character_constant_length(const char *text)
{
	size_t closing_at = 1;
	while (text[closing_at] == '\\' && text[closing_at + 1]) {
		closing_at += 2;
		closing_at += strspn(text + closing_at, "0123456789abcdefABCDEF");
	}
	if (closing_at == 1 && text[1])
		closing_at = 2;
	return text[closing_at] == '\'' ? closing_at + 1 : 0;
}

static void take_apostrophe(struct splitter *splitter)
{
	size_t taken = splitter->out - splitter->word;
	size_t constant_length = splitter->in_value ? character_constant_length(splitter->in) : 0;
	const char *partner = strchr(splitter->in + 1, '\'');
	/* Inside a name, as in /home/o'brien, it opens nothing. */
	bool opens = taken <= strlen("-I") || !isalnum((unsigned char)splitter->out[-1]);
	if (constant_length) {
		copy(splitter, constant_length);
	} else if (partner && opens) {
		splitter->in++;
		copy(splitter, partner - splitter->in);
		splitter->in++;
	} else {
		copy(splitter, 1);
	}
}

static bool take_word(struct splitter *splitter)
{
	splitter->word = splitter->out;
	splitter->in_value = false;
	while (*splitter->in && !isspace((unsigned char)*splitter->in)) {
		if (*splitter->in == '\'')
			take_apostrophe(splitter);
		else if (*splitter->in != '"')
			copy_unescaped(splitter, "\"' \\");
		else if (!take_double_quoted(splitter))
			return false;
	}
	*splitter->out++ = '\0';
	return true;
}

bool split_words(const char *text, struct text_list *words)
{
	/* The words are never longer than the text. */
	struct splitter splitter = { .in = text, .out = text_format("%s", text) };
	while (*splitter.in) {
		if (isspace((unsigned char)*splitter.in)) {
			splitter.in++;
			continue;
		}
		if (!take_word(&splitter))
			return false;
		text_list_add(words, splitter.word);
	}
	return true;
}
