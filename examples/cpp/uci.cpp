// Speaks the Universal Chess Interface for player.cpp. You need not read or change this.

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <memory>
#include <thread>

#include "player.hpp"

namespace {

using Words = std::vector<std::string>;

void say(const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
}

Words::const_iterator find(const Words& words, const std::string& word) {
    return std::find(words.begin(), words.end(), word);
}

double number(const Words& words, const std::string& name, double otherwise) {
    return words.end() - find(words, name) < 2 ? otherwise : std::stod(find(words, name)[1]);
}

Board setUp(const Words& words) {
    std::string fen;
    auto word = words.begin() + 2;
    for (; word < find(words, "moves"); ++word) fen += *word + " ";
    Board board(fen.empty() ? START : fen);
    for (; word != words.end(); ++word) {
        for (Move move : board.legalMoves()) {
            if (move.text() == *word) board.make(move);
        }
    }
    return board;
}

Timer* timerFor(const Words& words, int turn) {
    std::string me = turn == WHITE ? "w" : "b", them = turn == WHITE ? "b" : "w";
    double noClock = 30 * number(words, "movetime", 1000);  // of which a move gets a thirtieth
    return new Timer{number(words, me + "time", noClock) / 1000,
                     number(words, them + "time", noClock) / 1000,
                     number(words, me + "inc", 0) / 1000};
}

// Counts the games of so many plies, which shows whether the board's moves are right.
uint64_t perft(Board& board, int depth) {
    if (depth <= 1) return depth == 1 ? board.legalMoves().size() : 1;
    uint64_t count = 0;
    for (Move move : board.legalMoves()) {
        board.make(move);
        count += perft(board, depth - 1);
        board.undo();
    }
    return count;
}

}  // namespace

void kibitz(std::string text) {
    std::replace(text.begin(), text.end(), '\n', ' ');
    say("info string kibitz " + text);
}

void reportSearch(int score, int depth, long long nodes) {
    using std::to_string;
    say("info depth " + to_string(depth) + " nodes " + to_string(nodes) + " score cp " + to_string(score));
}

int main() {
    std::cout.rdbuf(std::cerr.rdbuf());  // so that nothing which player.cpp prints is taken for a move
    Board board;
    std::unique_ptr<Timer> timer;
    std::thread search;
    auto stop = [&] {
        if (timer) timer->stopped = true;
    };
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream in(line);
        const Words words{std::istream_iterator<std::string>(in), {}};
        std::string command = words.empty() ? "" : words[0];
        if (command == "uci") say("id name Starter\nuciok");
        else if (command == "isready") say("readyok");
        else if (command == "position" && words.size() > 1) board = setUp(words);
        else if (command == "stop") stop();
        else if (command == "quit") std::_Exit(0);
        else if (command == "d") say("Fen: " + board.fen() + "\nKey: " + std::to_string(board.key()));
        else if (command == "go" && find(words, "perft") != words.end()) {
            say("Nodes searched: " + std::to_string(perft(board, int(number(words, "perft", 1)))));
        } else if (command == "go") {
            if (search.joinable()) search.join();
            timer.reset(timerFor(words, board.turn()));
            search = std::thread([board, &timer]() mutable { say("bestmove " + chooseMove(board, *timer).text()); });
        }
    }
    stop();
    if (search.joinable()) search.join();
}
