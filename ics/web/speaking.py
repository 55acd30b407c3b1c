"""What a page says, and to whom it goes."""

from ics.app.actions import Actions
from ics.core.chat import check_channel
from ics.core.events import Voice
from ics.errors import UserError
from ics.text.typed import clean, user_text
from ics.web.game_feed import GameFeed
from ics.web.messages import Message
from ics.web.session import BrowserSession
from ics.web.talk import ChatLine


def speak(
    message: Message, session: BrowserSession, actions: Actions, feed: GameFeed | None
) -> None:
    if not (text := user_text(message.text)):
        return
    chat, me = actions.hall.chat, actions.player
    line = ChatLine(Voice[message.do.upper()], me.name, text, actions.hall.wall())
    match line.voice:
        case Voice.TELL:
            chat.tell(me, hearer := actions.online(clean(message.to)[:40]), text)
            session.hear(line._replace(to=hearer.name))
            return
        case Voice.SHOUT:
            chat.shout(me, Voice.SHOUT, text)
        case Voice.CHANNEL:
            chat.tell_channel(me, check_channel(message.number), text)
            line = line._replace(channel=message.number)
        case _:
            _comment(line, actions, feed)
            return
    if not me.account.preferences.echo:  # a page has no other record of what was typed
        session.hear(line)


def _comment(line: ChatLine, actions: Actions, feed: GameFeed | None) -> None:
    if feed is None:
        raise UserError("This page shows no game.")
    if feed.game:
        actions.hall.chat.comment(actions.player, feed.game, line.voice, line.text)
        return
    # The game has no table any more, so only its pages hear; and the opponent, wherever they are.
    feed.check_may_talk(actions.account)
    me, last = actions.player, actions.player.last_game
    if last and last.id == feed.game_id and not me.game and line.voice is Voice.KIBITZ:
        opponent = actions.hall.presence.get(last.opponent_of(me.name).name)
        if opponent and not feed.is_viewed_by(opponent.account):
            actions.say(line.text)
    feed.pass_on(line)
