/* CPython's calls for frames need the GIL, and allocate. But the frames of a thread that is inside
 * a driver call stand still, and keep their code and its names alive, so they can just be read. */
#include "tools/trace/record/python.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/trace/record/names.h"

/* Offsets in the 64-bit builds that have a GIL. */
typedef struct layout {
    uint8_t thread_frame;
    int8_t cframe_frame; /* -1 if the thread points straight at its frame */
    uint8_t frame_previous;
    uint8_t frame_code;
    uint8_t frame_instruction;
    uint8_t index_bytes; /* what the instruction's index counts; 0 if it is a pointer */
    uint8_t code_first_line;
    uint8_t code_file; /* the function's name follows it */
    uint8_t code_instructions;
    uint8_t ascii_characters;
    uint8_t other_characters;
} layout;

enum {
    OLDEST_MINOR = 8,
    OBJECT_TYPE = 8,
    OBJECT_SIZE = 16,
    STRING_STATE = 32,
    REFERENCE_TAGS = 3,
    MOST_FRAMES = 256,
};

static const layout layouts[] = {
    {24, -1, 24, 32, 104, 1, 40, 104, 0, 48, 72}, /* 3.8 */
    {24, -1, 24, 32, 104, 1, 40, 104, 0, 48, 72}, /* 3.9 */
    {24, -1, 24, 32, 96, 2, 40, 104, 0, 48, 72},  /* 3.10 */
    {56, 8, 48, 32, 56, 0, 72, 112, 184, 48, 72}, /* 3.11 */
    {56, 0, 8, 0, 56, 0, 68, 112, 192, 40, 56},   /* 3.12 */
    {72, -1, 8, 0, 56, 0, 68, 112, 200, 40, 56},  /* 3.13 */
    {72, -1, 8, 0, 56, 0, 68, 112, 208, 40, 56},  /* 3.14 */
};

static struct {
    void *(*this_thread)(void);
    int (*is_initialized)(void);
    int (*line_of)(void *code, int instruction);
    uintptr_t code_type;
    uintptr_t string_type;
    uintptr_t none;
} python;

static atomic_bool is_prepared;
static const layout *_Atomic known_layout;
static atomic_bool is_confirmed; /* a whole stack has been read, and made sense */

/* Until the layout is confirmed, memory is read through a pipe, where a bad address is an error. */
typedef struct reader {
    const layout *layout;
    bool is_careful;
    int pipe[2];
    bool has_failed;
} reader;

static bool look_up(const char *name, void *pointer)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    memcpy(pointer, &symbol, sizeof symbol);
    if (!symbol)
        dlerror(); /* or the program would find our error */
    return symbol != NULL;
}

void python_prepare(void)
{
    if (is_prepared)
        return;
    /* A thread that waited for another here might hold the loader's lock, so each looks itself. */
    const char *(*version)(void);
    __typeof__(python) found;
    bool is_there =
        sizeof(void *) == 8 && look_up("Py_GetVersion", &version) &&
        look_up("PyGILState_GetThisThreadState", &found.this_thread) &&
        look_up("Py_IsInitialized", &found.is_initialized) &&
        look_up("PyCode_Addr2Line", &found.line_of) && look_up("PyCode_Type", &found.code_type) &&
        look_up("PyUnicode_Type", &found.string_type) && look_up("_Py_NoneStruct", &found.none);
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_taken)) {
        const char *text = is_there ? version() : "";
        size_t index = SIZE_MAX;
        if (strncmp(text, "3.", 2) == 0)
            index = strtoul(text + 2, NULL, 10) - OLDEST_MINOR;
        if (is_there && index < sizeof layouts / sizeof *layouts) {
            python = found;
            known_layout = &layouts[index];
        }
        is_prepared = true;
    }
}

uintptr_t python_interpreter(void)
{
    return (uintptr_t)python.this_thread;
}

static void read_bytes(reader *from, uintptr_t address, void *bytes, size_t size)
{
    if (!from->is_careful && !from->has_failed && address >= 4096) {
        memcpy(bytes, (const void *)address, size);
    } else if (!from->is_careful || from->has_failed ||
               write(from->pipe[1], (const void *)address, size) != (ssize_t)size ||
               read(from->pipe[0], bytes, size) != (ssize_t)size) {
        from->has_failed = true;
        memset(bytes, 0, size);
    }
}

static uintptr_t read_word(reader *from, uintptr_t address)
{
    uintptr_t word;
    read_bytes(from, address, &word, sizeof word);
    return word;
}

static uint32_t read_int(reader *from, uintptr_t address)
{
    uint32_t number;
    read_bytes(from, address, &number, sizeof number);
    return number;
}

static size_t encode_utf8(uint32_t point, char *text)
{
    /* Python keeps a path's undecodable bytes as these surrogates. */
    if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
        text[0] = (char)(point & 0xff);
        return 1;
    }
    size_t size = point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, point >>= 6)
        text[i] = (char)(0x80 | (point & 0x3f));
    text[0] = (char)((0xf00U >> size | point) & 0xff);
    return size;
}

/* What does not fit is cut off. A subclass of str, which is laid out otherwise, gives "?". */
static void read_string(reader *from, uintptr_t string, char *text, size_t capacity)
{
    uint32_t state = read_int(from, string + STRING_STATE);
    size_t width = state >> 2 & 7;
    bool is_compact = state >> 5 & 1;
    bool is_ascii = state >> 6 & 1;
    if (read_word(from, string + OBJECT_TYPE) != python.string_type || !is_compact ||
        (width != 1 && width != 2 && width != 4)) {
        from->has_failed |= from->is_careful;
        memcpy(text, "?", sizeof "?");
        return;
    }
    size_t length = read_word(from, string + OBJECT_SIZE);
    size_t used = 0;
    if (is_ascii) {
        used = length < capacity ? length : capacity - 1;
        read_bytes(from, string + from->layout->ascii_characters, text, used);
    }
    for (size_t i = 0; !is_ascii && i < length && used + 4 < capacity; i++) {
        uint32_t point = 0;
        read_bytes(from, string + from->layout->other_characters + i * width, &point, width);
        used += encode_utf8(point, text + used);
    }
    text[used] = '\0';
}

static bool is_users_file(const char *file)
{
    static const char *const folders[] = {"/lib/python3.", "/site-packages/", "/dist-packages/",
                                          "/lib64/python3.", NULL};
    static const char *const names[] = {"<frozen ", "<shim>", "<__array_function__", NULL};
    return !contains_any(file, folders) && !starts_with_any(file, names);
}

static void read_frame(reader *from, uintptr_t frame, uintptr_t code, python_frame *found)
{
    const layout *at = from->layout;
    found->code = (void *)code;
    found->first_line = read_int(from, code + at->code_first_line);
    read_string(from, read_word(from, code + at->code_file + sizeof code), found->function,
                sizeof found->function);
    if (at->index_bytes) {
        found->instruction = read_int(from, frame + at->frame_instruction) * at->index_bytes;
        return;
    }
    uintptr_t offset =
        read_word(from, frame + at->frame_instruction) - code - at->code_instructions;
    from->has_failed |= offset / 2 >= read_word(from, code + OBJECT_SIZE);
    found->instruction = (uint32_t)offset;
}

/* 0 for the frames that the interpreter puts where C calls Python. */
static uintptr_t code_of(reader *from, uintptr_t frame)
{
    uintptr_t code = read_word(from, frame + from->layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS;
    if (code == python.none)
        return 0;
    from->has_failed |= read_word(from, code + OBJECT_TYPE) != python.code_type;
    return code;
}

static void read_file_name(reader *from, uintptr_t code, python_frame *found)
{
    read_string(from, read_word(from, code + from->layout->code_file), found->file,
                sizeof found->file);
}

static bool walk(reader *from, uintptr_t thread, python_frame *found)
{
    const layout *at = from->layout;
    uintptr_t frame = read_word(from, thread + at->thread_frame);
    if (frame && at->cframe_frame >= 0)
        frame = read_word(from, frame + (uintptr_t)at->cframe_frame);

    uintptr_t nearest = 0;
    uintptr_t chosen = 0;
    for (int depth = 0; frame && depth < MOST_FRAMES && !from->has_failed; depth++) {
        uintptr_t code = code_of(from, frame);
        if (code && !chosen) {
            nearest = nearest ? nearest : frame;
            read_file_name(from, code, found);
            chosen = is_users_file(found->file) ? frame : 0;
        }
        if (chosen && !from->is_careful)
            break;
        frame = read_word(from, frame + at->frame_previous);
    }
    if (!nearest)
        return false;
    if (!chosen) {
        chosen = nearest;
        read_file_name(from, code_of(from, chosen), found);
    }
    read_frame(from, chosen, code_of(from, chosen), found);
    return !from->has_failed;
}

bool python_find_frame(python_frame *frame)
{
    reader from = {.layout = known_layout, .is_careful = !is_confirmed};
    /* As the interpreter ends, it frees the frames of the threads that are still in calls. */
    if (!from.layout || !python.is_initialized())
        return false;
    uintptr_t thread = (uintptr_t)python.this_thread();
    if (!thread)
        return false;
    if (!from.is_careful)
        return walk(&from, thread, frame);

    if (pipe2(from.pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool is_found = walk(&from, thread, frame);
    close(from.pipe[0]);
    close(from.pipe[1]);
    if (is_found)
        is_confirmed = true;
    else if (from.has_failed && !is_confirmed)
        known_layout = NULL;
    return is_found;
}

int python_line(const python_frame *frame)
{
    return python.line_of(frame->code, (int)frame->instruction);
}
