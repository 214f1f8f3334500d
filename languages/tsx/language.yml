like: javascript
extensions: tsx
grammar: tsx
