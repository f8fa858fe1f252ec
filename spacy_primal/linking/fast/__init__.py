"""`fast`, the default context model. Start reading at `model.py`.

Its words:

- A word's **topic** vector says what it is about, and its **role** vector how it acts on the words beside it.
- A **term** is a hash of a word's stem, by which words are matched exactly. **Rarity** runs from 0 to 1.
- A description has a **topic** too, and a **fit** vector, which says what kind of thing it is of.
- A **record** holds those for one sense, and is stored in the KB. The **bare expression** has one as well, which stands
  for the word's everyday meaning.
- A **stretch** is the part of a text that is read for some mentions. An **edge** stands before and after it.
- A **signal** is a named number that speaks for a sense, or for any link. It counts for its **weight**.
"""
