#include "client/web/token.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/random.h>

#include "client/core/file.h"
#include "common/text.h"

#define BLANKS " \t\r\n"
/* What RFC 6750 allows a bearer token. */
#define TOKEN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/="

constexpr int RANDOM_BYTES = 16;
constexpr int LARGEST_FILE_BYTES = 4096;

bool token_make(Token *token, Failure *failure) {
    unsigned char bytes[RANDOM_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return failure_set(failure, EXIT_FAILED, "cannot make a token: %s", strerror(errno));
    *token = (Token){};
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* The file appears whole, and of two servers that start together both read the first one's. */
static bool create(const char *path, Failure *failure) {
    Token token;
    if (!token_make(&token, failure) || !file_make_folders(path, S_IRWXU, failure))
        return false;
    Path draft = path_format("%s.XXXXXX", path);
    int fd = mkstemp(draft.text);
    bool made = fd >= 0 && dprintf(fd, "%s\n", token.text) > 0 && fsync(fd) == 0 &&
                (link(draft.text, path) == 0 || errno == EEXIST);
    if (!made)
        failure_set(failure, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0) {
        close(fd);
        unlink(draft.text);
    }
    return made;
}

static bool parse(Token *token, const char *text) {
    text_skip(&text, "\xEF\xBB\xBF");
    text += strspn(text, BLANKS);
    size_t length = strspn(text, TOKEN_CHARACTERS);
    if (length < SHORTEST_TOKEN || length > LONGEST_TOKEN ||
        text[length + strspn(text + length, BLANKS)] != '\0')
        return false;
    *token = (Token){};
    memcpy(token->text, text, length);
    return true;
}

static const char *read_private(Token *token, int fd) {
    struct stat file;
    char text[LARGEST_FILE_BYTES] = "";
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return "is not a plain file";
    if (file.st_uid != geteuid())
        return "belongs to another user";
    if (file.st_mode & (S_IRWXG | S_IRWXO))
        return "is open to other users";
    if (read(fd, text, sizeof text - 1) < 0 || !parse(token, text))
        return "does not hold a token, which is 16 to 128 letters and digits";
    return nullptr;
}

bool token_load(Token *token, const char *path, Failure *failure) {
    if (!file_exists(path) && !create(path, failure))
        return false;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return failure_set(failure, EXIT_FAILED, "cannot read %s: %s", path,
                           errno == ELOOP ? "it is a symbolic link" : strerror(errno));
    const char *fault = read_private(token, fd);
    close(fd);
    return !fault ||
           failure_set(failure, EXIT_FAILED, "%s %s. Remove it to get a new token", path, fault);
}

bool token_is_in(const Token *token, const char *authorization) {
    static const char scheme[] = "Bearer ";
    Token given;
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0 ||
        !parse(&given, authorization + strlen(scheme)))
        return false;
    /* In a time that does not tell how much of it was right. */
    volatile int difference = 0;
    for (size_t i = 0; i < sizeof given.text; i++)
        difference |= given.text[i] ^ token->text[i];
    return difference == 0;
}
