/* Prepares a program to run: joins neighbouring operations into chains, whose values stay in vector
   registers, and shares out block-sized buffers among the values that do not. */
#include "core/fusion/program.h"

/* A chain that runs term by term keeps its running values in this many buffers, by turns. */
enum { RUNNING_BUFFERS = 3 };

/* ---- Chains ---- */

static Opcode opcode_of(const FusedTerm *term)
{
    return term->node->operation.opcode;
}

static bool is_float(const FusedTerm *term)
{
    return term->node->number == NUMBER_FLOAT32 || term->node->number == NUMBER_FLOAT64;
}

static bool can_chain(const FusedTerm *first, const FusedTerm *term)
{
    return term && opcode_of(term) != LINK_NONE && term->itemsize == first->itemsize &&
           is_float(term) == is_float(first);
}

/* The opcode for the same result when the running value is the second operand. */
static Opcode reversed(Opcode opcode)
{
    switch (opcode) {
    case LINK_SUBTRACT:
        return LINK_SUBTRACT_FROM;
    case LINK_DIVIDE:
        return LINK_DIVIDE_INTO;
    case LINK_LESS:
        return LINK_GREATER;
    case LINK_LESS_EQUAL:
        return LINK_GREATER_EQUAL;
    case LINK_GREATER:
        return LINK_LESS;
    case LINK_GREATER_EQUAL:
        return LINK_LESS_EQUAL;
    default:
        return opcode;
    }
}

/* Notes that `reader` takes a term from memory. */
static const FusedTerm *from_memory(FusedTerm *term, const FusedTerm *reader)
{
    const bool is_own = term->first_of_chain && term->first_of_chain == reader->first_of_chain;
    term->home = (Home)larger(term->home, is_own ? HOME_STRIP : HOME_BUFFER);
    return term;
}

/* `running` is the term in the registers, or NULL. */
static void link_term(FusedTerm *term, const FusedTerm *running)
{
    FusedTerm *const *inputs = term->inputs;
    const bool is_binary = term->input_count == 2;
    const int held = is_binary && inputs[0] != running &&
                     (inputs[1] == running || inputs[0]->kind == TERM_CONSTANT);
    term->loaded = inputs[held] == running ? NULL : from_memory(inputs[held], term);
    term->opcode = held ? reversed(opcode_of(term)) : opcode_of(term);
    if (is_binary && inputs[0] == inputs[1] && term->opcode == LINK_MULTIPLY) {
        term->opcode = LINK_SQUARE;
    } else if (is_binary) {
        term->linked = from_memory(inputs[!held], term);
    }
}

/* Makes one link of `running + constant * array`, or of that difference, if `product` and the term
   after it are that. */
static bool link_scaled(FusedTerm *product, const FusedTerm *running)
{
    FusedTerm *sum = product->next;
    if (opcode_of(product) != LINK_MULTIPLY || product->uses != 1 || !can_chain(product, sum) ||
        (opcode_of(sum) != LINK_ADD && opcode_of(sum) != LINK_SUBTRACT) ||
        sum->inputs[0] != running || sum->inputs[1] != product) {
        return false;
    }
    const int constant = product->inputs[1]->kind == TERM_CONSTANT;
    if (product->inputs[constant]->kind != TERM_CONSTANT ||
        product->inputs[!constant]->kind == TERM_CONSTANT) {
        return false;
    }
    sum->opcode = opcode_of(sum) == LINK_ADD ? LINK_ADD_SCALED : LINK_SUBTRACT_SCALED;
    sum->factor = product->inputs[constant];
    sum->linked = from_memory(product->inputs[!constant], product);
    return true;
}

/* Returns the term after the chain. */
static FusedTerm *form_chain(FusedTerm *first)
{
    ChainPlan *chain = &first->chain;
    chain->is_float = is_float(first);
    const FusedTerm *running = NULL;
    FusedTerm *term = first;
    for (; can_chain(first, term) && chain->term_count + 2 <= MAX_CHAIN_TERMS; term = term->next) {
        term->first_of_chain = first;
        if (link_scaled(term, running)) {
            chain->watched_flags |= term->node->operation.watched_flags;
            chain->term_count++;
            term = term->next;
            term->first_of_chain = first;
        } else {
            link_term(term, running);
        }
        chain->watched_flags |= term->node->operation.watched_flags;
        chain->term_count++;
        running = term;
    }
    return term;
}

/* ---- Buffers ---- */

/* A buffer is free again only after the whole chain that last reads it, since a chain may run twice
   on an element. So nothing runs in place either, which would change the code that NumPy runs. */
static void assign_buffers(Program *program)
{
    FusedTerm *free[HOME_COUNT] = {NULL}; /* terms that are dead, by next_of_node */
    FusedTerm *dying = NULL;
    int left_in_chain = 0;
    int turn = 0;
    program->buffer_count = RUNNING_BUFFERS;
    for (FusedTerm *term = program->computed; term; term = term->next) {
        if (term->home == HOME_REGISTERS) {
            term->buffer = turn++ % RUNNING_BUFFERS;
        } else if (free[term->home]) {
            term->buffer = free[term->home]->buffer;
            free[term->home] = free[term->home]->next_of_node;
        } else {
            term->buffer = program->buffer_count++;
            program->busy_buffer_count += term->home == HOME_BUFFER;
        }
        for (int i = 0; i < term->input_count; i++) {
            FusedTerm *input = term->inputs[i];
            if (--input->uses == 0 && input->kind == TERM_COMPUTED &&
                input->home != HOME_REGISTERS) {
                input->next_of_node = dying;
                dying = input;
            }
        }
        left_in_chain = (int)larger(left_in_chain, term->chain.term_count) - 1;
        while (left_in_chain <= 0 && dying) {
            FusedTerm *dead = dying;
            dying = dead->next_of_node;
            dead->next_of_node = free[dead->home];
            free[dead->home] = dead;
        }
    }
}

/* ---- Links ---- */

static void add_link(const Program *program, ChainPlan *chain, Opcode opcode,
                     const FusedTerm *operand, const FusedTerm *factor)
{
    Link *link = &chain->links[chain->link_count++];
    *link = (Link){(int)opcode, NO_VIEW, factor ? factor->node->constant.bytes : NULL};
    if (operand && operand->kind == TERM_CONSTANT) {
        link->opcode += LINK_SCALAR;
        link->scalar = operand->node->constant.bytes;
    } else if (operand) {
        link->view =
            operand->home == HOME_STRIP ? strip_view(program, operand->buffer) : operand->view;
        chain->uses_operands |= link->view < operand_count(program);
    }
}

static Status list_links(Arena *arena, const Program *program, FusedTerm *first)
{
    ChainPlan *chain = &first->chain;
    chain->links = take_memory(arena, LINKS_PER_TERM * (size_t)chain->term_count * sizeof(Link));
    if (!chain->links) {
        return STATUS_NO_MEMORY;
    }
    const FusedTerm *term = first;
    for (int i = 0; i < chain->term_count; i++, term = term->next) {
        if (term->loaded) {
            add_link(program, chain, LINK_LOAD, term->loaded, NULL);
        }
        if (term->opcode != LINK_NONE) {
            add_link(program, chain, term->opcode, term->linked, term->factor);
        }
        if (term->home != HOME_REGISTERS) {
            add_link(program, chain, LINK_STORE, term, NULL);
        }
    }
    return STATUS_OK;
}

/* ---- The program ---- */

static void form_chains(Program *program)
{
    for (FusedTerm *term = program->computed; term;) {
        if (opcode_of(term) != LINK_NONE) {
            program->narrowest_chained_item =
                smaller(program->narrowest_chained_item, term->itemsize);
            term = form_chain(term);
            continue;
        }
        for (int i = 0; i < term->input_count; i++) {
            from_memory(term->inputs[i], term);
        }
        from_memory(term, term);
        term = term->next;
    }
}

Status schedule_program(Arena *arena, Program *program)
{
    program->widest_item = 1;
    program->narrowest_chained_item = MAX_VECTOR_BYTES;
    for (int i = 0; i < program->output_count; i++) {
        FusedTerm *output = program->outputs[i];
        output->home = HOME_TARGET;
        output->view = output->kind == TERM_COMPUTED ? program->read_count + i : output->view;
        program->widest_item = larger(program->widest_item, output->itemsize);
    }
    form_chains(program);
    assign_buffers(program);
    program->view_count = strip_view(program, program->buffer_count);
    for (FusedTerm *term = program->computed; term; term = term->next) {
        term->view = term->home == HOME_TARGET ? term->view : program->view_count++;
        for (int i = 0; i < term->input_count; i++) {
            program->widest_item = larger(program->widest_item, term->inputs[i]->itemsize);
        }
    }
    for (FusedTerm *term = program->computed; term; term = term->next) {
        if (term->chain.term_count > 0) {
            TRY(list_links(arena, program, term));
        }
    }
    return STATUS_OK;
}
